(* Builds lists that outlive a small minor heap, and logs the settings that it ran with. *)
let () =
  if Sys.getenv_opt "OWN_OVERHEAD" <> None then Gc.set { (Gc.get ()) with space_overhead = 90 };
  let log = open_out_gen [ Open_append; Open_creat ] 0o644 "log" and gc = Gc.get () in
  Printf.fprintf log "%d %d %b\n" gc.minor_heap_size gc.space_overhead (Printexc.backtrace_status ());
  close_out log;
  for day = 1 to 8 do
    ignore (Sys.opaque_identity (List.rev (List.init 60_000 (fun n -> (n, day)))))
  done

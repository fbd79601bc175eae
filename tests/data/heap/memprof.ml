(* Linked before a program, this has Gc.Memprof sample it.  At the end it writes to memprof.txt the
   words for each innermost function. *)
let words : (Printexc.raw_backtrace_slot, int) Hashtbl.t = Hashtbl.create 1000
let rate = 1e-4

let note (allocation : Gc.Memprof.allocation) =
  if Printexc.raw_backtrace_length allocation.callstack > 0 then begin
    let slot = Printexc.get_raw_backtrace_slot allocation.callstack 0 in
    let before = Option.value (Hashtbl.find_opt words slot) ~default:0 in
    Hashtbl.replace words slot (before + allocation.n_samples)
  end;
  None

let write () =
  Gc.Memprof.stop ();
  let out = open_out "memprof.txt" in
  words |> Hashtbl.iter (fun slot samples ->
    match Printexc.Slot.location (Printexc.convert_raw_backtrace_slot slot) with
    | Some place ->
        Printf.fprintf out "%s:%d %.0f\n" (Filename.basename place.filename) place.line_number
          (8. *. float samples /. rate)
    | None -> ());
  close_out out

let () =
  ignore (Gc.Memprof.start ~sampling_rate:rate ~callstack_size:1
            { Gc.Memprof.null_tracker with alloc_minor = note; alloc_major = note });
  at_exit write

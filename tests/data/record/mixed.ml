(* A C stub that calls back, a system thread, a finaliser, and a plug-in. *)
external through_c : (unit -> int) -> int = "through_c"

let[@inline never] rec work n = if n < 2 then n else work (n - 1) + work (n - 2)

let[@inline never] burn () =
  let stop = Sys.time () +. 0.1 in
  while Sys.time () < stop do ignore (Sys.opaque_identity (work 22)) done;
  1

let[@inline never] called_back () = burn () + 1
let[@inline never] calls_c () = through_c called_back + 1
let[@inline never] in_thread () = ignore (Sys.opaque_identity (burn ()))
let[@inline never] finaliser _ = ignore (Sys.opaque_identity (burn ()))

let[@inline never] collects () =
  Gc.finalise finaliser (ref (Sys.opaque_identity 0));
  Gc.full_major ();
  1

let[@inline never] loads () =
  Dynlink.loadfile Sys.argv.(1);
  1

let () =
  Thread.join (Thread.create in_thread ());
  exit (calls_c () + collects () + loads () - 5)

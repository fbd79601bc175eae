(* C code calls back into a fiber, twice over, and that fiber was started by another.  *)
external call : (unit -> int) -> int = "call"

let[@inline never] spin () =
  let sum = ref 0 in
  while Sys.time () < 0.3 do
    for i = 1 to 1_000_000 do sum := !sum lxor i done
  done;
  !sum

let[@inline never] in_fiber f = 1 + Effect.Deep.try_with f () { effc = (fun _ -> None) }
let[@inline never] calls_again () = 1 + call spin
let[@inline never] calls () = 1 + call calls_again
let[@inline never] inner () = 1 + in_fiber calls
let[@inline never] calls_first () = 1 + call inner
let[@inline never] outer () = 1 + in_fiber calls_first
let () = ignore (outer ())

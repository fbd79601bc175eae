(* OCaml 5: a fiber that is resumed again and again, in a second domain. *)
open Effect.Deep

type _ Effect.t += Pause : unit Effect.t

let kept = ref []
let[@inline never] rec work n = if n < 2 then (kept := [ n ]; n) else work (n - 1) + work (n - 2)

let[@inline never] in_fiber () =
  let stop = Sys.time () +. 0.3 in
  while Sys.time () < stop do
    ignore (Sys.opaque_identity (work 20));
    Effect.perform Pause
  done

let[@inline never] handles () =
  let effc (type a) (e : a Effect.t) =
    match e with Pause -> Some (fun (k : (a, _) continuation) -> continue k ()) | _ -> None
  in
  try_with in_fiber () { effc };
  1

let[@inline never] in_domain () = handles () + 1
let () = ignore (Domain.join (Domain.spawn in_domain))

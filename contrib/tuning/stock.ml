(* A shop that reprices carts, keeps its recent orders, and by mistake remembers every one. *)
let[@inline never] reprice cart = List.length (List.map (fun (item, price) -> (item, price + 1)) cart)

let recent = Array.make 20_000 []
let[@inline never] keep_recent order = recent.(order mod 20_000) <- List.init 8 (fun i -> order + i)

let history = ref []
let[@inline never] remember order = history := Printf.sprintf "order %d" order :: !history

let () =
  let cart = List.init 20 (fun item -> (item, 100)) in
  for order = 1 to int_of_string Sys.argv.(1) do
    ignore (Sys.opaque_identity (reprice cart));
    keep_recent order;
    remember order
  done;
  ignore (Sys.opaque_identity !history)

(* The program of the collector's trial: its entries outlive a small minor heap, but not a large one. *)
let post day = List.init 30_000 (fun n -> (n + day, float n))

let balance entries = List.fold_left (fun sum (n, amount) -> sum +. amount +. float n) 0. entries

let () =
  let total = ref 0. in
  for day = 1 to 40 do
    total := !total +. balance (List.rev_map (fun (n, amount) -> (n + 1, amount *. 2.)) (post day))
  done;
  Printf.printf "%.0f\n" !total

(* The program of the comparison trials: eight jobs of different kinds, which take turns
   for as many days as its argument says.  verdicts.py changes how much [checksum] does. *)
let checksum_steps = 1_000_000

module Shelves = Map.Make (Int)

let next seed = ((seed * 1103515245) + 12345) land 0x3fffffff

let[@inline never] checksum seed =
  let sum = ref seed in
  for step = 1 to checksum_steps do
    sum := (!sum lxor step) * 1103515245 + 12345
  done;
  !sum

let[@inline never] sort_orders seed =
  let orders = List.init 9_000 (fun n -> next (next (seed + n))) in
  List.hd (List.sort compare orders)

let[@inline never] stock_shelves seed =
  let shelves = ref Shelves.empty in
  for n = 1 to 7_000 do
    shelves := Shelves.add (next (seed + n) mod 50_000) n !shelves
  done;
  Shelves.cardinal !shelves

let[@inline never] count_parts seed =
  let counts = Hashtbl.create 64 in
  for n = 1 to 12_000 do
    let part = next (seed + n) mod 3_000 in
    Hashtbl.replace counts part (1 + Option.value (Hashtbl.find_opt counts part) ~default:0)
  done;
  Hashtbl.length counts

let[@inline never] print_labels seed =
  let out = Buffer.create 16 in
  for n = 1 to 3_000 do
    Printf.bprintf out "%d:%x " n (next (seed + n))
  done;
  Buffer.length out

let[@inline never] plan_route seed =
  let length = ref 0. in
  for n = 1 to 50_000 do
    length := !length +. sqrt (abs_float (sin (float (seed + n))))
  done;
  int_of_float !length

let rec ways n = if n < 2 then 1 else ways (n - 1) + ways (n - 2)

let bays = Array.make 200_000 1

let[@inline never] walk_bays seed =
  let at = ref seed in
  for _ = 1 to 100_000 do
    at := next (!at + bays.(!at mod Array.length bays))
  done;
  !at

let () =
  let total = ref 0 in
  for day = 1 to int_of_string Sys.argv.(1) do
    total := !total + checksum day + sort_orders day + stock_shelves day + count_parts day;
    total := !total + print_labels day + plan_route day + ways 26 + walk_bays day
  done;
  Printf.printf "%d\n" !total

(* Shortest paths in a made-up graph: something to profile. *)
module Graph = struct
  let make size =
    Array.init size (fun node ->
        List.init 8 (fun k -> ((node * 7919 + k * 104729) mod size, 1 + (node + k) mod 9)))

  let weight edges =
    List.fold_left (fun sum (_, length) -> sum + length * length mod 7) 0 edges / 2
end

module Frontier = Set.Make (struct
  type t = int * int

  let compare = compare
end)

let[@inline never] ( +! ) a b = if a > max_int - b then max_int else a + b

let distances graph =
  let best = Array.make (Array.length graph) max_int in
  let rec visit frontier =
    match Frontier.min_elt_opt frontier with
    | None -> best
    | Some ((distance, node) as nearest) ->
        graph.(node)
        |> List.fold_left
             (fun frontier (next, length) ->
               let distance = distance +! length in
               if distance >= best.(next) then frontier
               else (best.(next) <- distance; Frontier.add (distance, next) frontier))
             (Frontier.remove nearest frontier)
        |> visit
  in
  visit (Frontier.singleton (0, 0))

let () =
  let total = ref 0 in
  for size = 5000 to 5100 do
    let graph = Graph.make size in
    for _ = 1 to 8 do
      Array.iter (fun edges -> total := !total + Graph.weight edges) graph
    done;
    total := !total + (distances graph).(size - 1)
  done;
  Printf.printf "%d\n" !total

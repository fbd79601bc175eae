(* Keeps a tree alive and computes between its updates; the argument says how much.  Prints the
   share of its CPU time that the runtime's events give to the collector. *)
module Tree = Map.Make (Int)

let depth = ref 0 and began = ref 0. and collecting = ref 0.
let seconds stamp = Int64.to_float (Runtime_events.Timestamp.to_int64 stamp) /. 1e9

let callbacks =
  let runtime_begin _ stamp _ = if !depth = 0 then began := seconds stamp; incr depth
  and runtime_end _ stamp _ =
    decr depth;
    if !depth = 0 then collecting := !collecting +. seconds stamp -. !began in
  Runtime_events.Callbacks.create ~runtime_begin ~runtime_end ()

let[@inline never] compute n =
  let sum = ref 0 in
  for i = 1 to n do sum := (!sum * 31 + i) land 0xffff done;
  !sum

let () =
  Runtime_events.start ();
  let cursor = Runtime_events.create_cursor None and work = int_of_string Sys.argv.(1) in
  let tree = ref Tree.empty and in_collector = ref 0. in
  while Sys.time () < 1.5 do
    (* Events are timed by the wall.  Short rounds keep a wait for the CPU from counting much. *)
    let wall = Unix.gettimeofday () and cpu = Sys.time () in
    collecting := 0.;
    for _ = 1 to 100 do
      tree := Tree.add (Random.int 500) (List.init 200 (fun i -> Some i)) !tree;
      ignore (Sys.opaque_identity (compute work))
    done;
    ignore (Runtime_events.read_poll cursor callbacks None);
    let share = !collecting /. (Unix.gettimeofday () -. wall) in
    in_collector := !in_collector +. share *. (Sys.time () -. cpu)
  done;
  Printf.printf "%.1f\n" (100. *. !in_collector /. Sys.time ())

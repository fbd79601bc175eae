(* Domains that meet before each round, and then do two equal steps of about a millisecond. *)
let[@inline] turn count =
  let x = ref 1 in
  for _ = 1 to count do x := (!x * 4611686018427387847) + 1 done;
  Sys.opaque_identity !x

let[@inline never] first count = turn count
let[@inline never] second count = turn count
let domains = int_of_string Sys.argv.(1)
let lock = Mutex.create () and all_there = Condition.create () and arrivals = ref 0

let meet round =
  Mutex.protect lock (fun () ->
      incr arrivals;
      if !arrivals = round * domains then Condition.broadcast all_there;
      while !arrivals < round * domains do Condition.wait all_there lock done)

let turns =
  let start = Sys.time () in
  ignore (turn 5_000_000);
  int_of_float (5_000. /. (Sys.time () -. start))

let work () =
  for round = 1 to 1000 / domains do
    meet round;
    ignore (first turns + second turns)
  done

let () = List.iter Domain.join (List.init domains (fun _ -> Domain.spawn work))

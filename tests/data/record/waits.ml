(* Steps that compute, sleep, read a pipe and wait for a lock.  Each prints its seconds. *)
let now = Unix.gettimeofday
let lock = Mutex.create ()
let from_feeder, to_main = Unix.pipe ()
let from_main, to_feeder = Unix.pipe ()
let byte = Bytes.create 1

let[@inline never] computes () =
  let stop = now () +. 0.04 in
  while now () < stop do ignore (Sys.opaque_identity (List.init 100 Fun.id)) done

let[@inline never] sleeps () = Unix.sleepf 0.06; ignore (now ())

let[@inline never] reads () =
  ignore (Unix.write to_feeder byte 0 1);
  ignore (Unix.read from_feeder byte 0 1)

let[@inline never] locks () = Mutex.lock lock; Mutex.unlock lock; ignore (now ())

(* It answers late, and by then holds the lock. *)
let[@inline never] feeder () =
  let byte = Bytes.create 1 in
  while Unix.read from_main byte 0 1 = 1 do
    Unix.sleepf 0.03;
    Mutex.lock lock;
    ignore (Unix.write to_main byte 0 1);
    Unix.sleepf 0.02;
    Mutex.unlock lock
  done

let jobs = Mutex.create () and has_job = Condition.create ()
let[@inline never] pool_worker () = Mutex.lock jobs; while true do Condition.wait has_job jobs done
let[@inline never] sleeper () = Unix.sleep 1000; ignore (now ())

let () =
  ignore (Thread.create feeder ());
  for _ = 1 to int_of_string Sys.argv.(2) do
    ignore (Thread.create pool_worker ());
    ignore (Thread.create sleeper ())
  done;
  let steps = [ ("computes", computes); ("sleeps", sleeps); ("reads", reads); ("locks", locks) ] in
  let times = List.map (fun _ -> ref 0.) steps in
  for _ = 1 to int_of_string Sys.argv.(1) do
    List.iter2 (fun (_, step) time -> let start = now () in step (); time := !time +. now () -. start) steps times
  done;
  List.iter2 (fun (name, _) time -> Printf.printf "%s %f\n" name !time) steps times

(* Stages that follow one another, beside threads that work or idle.  The arguments are the seconds
   of a stage and the number of workers. *)
let length = float_of_string Sys.argv.(1)
let stock = ref []
let shelf = Array.make 30_000 [||]
let lasting step = let stop = Unix.gettimeofday () +. length in
  while Unix.gettimeofday () < stop do step () done

let[@inline never] rec grind n = if n < 2 then n else grind (n - 1) + grind (n - 2)
let[@inline never] mill () = ignore (Sys.opaque_identity (grind 22))

let[@inline never] scrap () =
  for i = 1 to 5_000 do ignore (Sys.opaque_identity (List.init 8 (fun j -> i + j))) done

let[@inline never] restock () =
  for i = 0 to 29_999 do shelf.(i) <- Array.make 12 i done

let[@inline never] hoard () =
  for i = 1 to 400_000 do stock := (i, i) :: !stock done

let[@inline never] rest () = Unix.sleepf length; ignore (Unix.gettimeofday ())
let[@inline never] worker () = for _ = 1 to 200 do ignore (Sys.opaque_identity (grind 21)) done

let jobs = Mutex.create () and has_job = Condition.create ()
let[@inline never] spare () = Mutex.lock jobs; while true do Condition.wait has_job jobs done

let () =
  ignore (Thread.create spare ());
  lasting mill;
  lasting scrap;
  hoard ();
  lasting restock;
  rest ();
  List.init (int_of_string Sys.argv.(2)) (fun _ -> Thread.create worker ()) |> List.iter Thread.join;
  Gc.full_major ();
  ignore (Sys.opaque_identity (stock, shelf))

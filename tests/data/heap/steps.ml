(* Steps that count their own bytes.  The argument is the number of rounds. *)
let kept = ref []
let window = Array.make 8000 [||]
let place = ref 0

let[@inline never] tuples n =
  for i = 1 to n do ignore (Sys.opaque_identity (i, i, i)) done

let[@inline never] computes n =
  let sum = ref 0 in
  for i = 1 to n do sum := (!sum * 31) + i done;
  ignore (Sys.opaque_identity !sum)

let[@inline never] leaks n =
  for i = 1 to n do
    kept := (i, i) :: !kept (* the leak *)
  done

let[@inline never] slides n =
  for i = 1 to n do
    window.(!place) <- [| i; i; i; i; i; i; i |];
    place := (!place + 1) mod Array.length window
  done

let[@inline never] prints n =
  for i = 1 to n do ignore (Sys.opaque_identity (Printf.sprintf "%d of %s" i "many")) done

let[@inline never] unwritten n =
  for _ = 1 to n do ignore (Sys.opaque_identity (Bytes.create 1000)) done

let[@inline never] arrays n =
  for i = 1 to n do ignore (Sys.opaque_identity (Array.make 5000 i)) done

let packed = Marshal.to_string (List.init 1000 (fun i -> (i, i))) []
let small = Marshal.to_string (List.init 10 (fun i -> (i, i))) []

let[@inline never] unmarshals n =
  for _ = 1 to n do
    ignore (Sys.opaque_identity (Marshal.from_string packed 0 : (int * int) list));
    for _ = 1 to 50 do
      ignore (Sys.opaque_identity (Marshal.from_string small 0 : (int * int) list))
    done
  done

let steps =
  [| ("tuples", tuples, 10_000); ("computes", computes, 200_000); ("leaks", leaks, 1500);
     ("slides", slides, 2000); ("prints", prints, 400); ("unwritten", unwritten, 100);
     ("arrays", arrays, 3); ("unmarshals", unmarshals, 1) |]

let () =
  let bytes = Array.make (Array.length steps) 0. in
  let allocated () =
    let _, promoted, major = Gc.counters () in
    8. *. (Gc.minor_words () +. major -. promoted) in
  for _ = 1 to int_of_string Sys.argv.(1) do
    steps |> Array.iteri (fun i (_, step, n) ->
      let before = allocated () in
      step n;
      bytes.(i) <- bytes.(i) +. allocated () -. before)
  done;
  if Array.length Sys.argv > 2 then (Gc.compact (); Gc.full_major ());
  Array.iteri (fun i (name, _, _) -> Printf.printf "%s %.0f\n" name bytes.(i)) steps;
  Printf.printf "promoted %.0f\n" (8. *. (Gc.quick_stat ()).promoted_words);
  ignore (Sys.opaque_identity (kept, window))

(* Four phases that time themselves.  Each spends its time elsewhere: in the collector, in
   polymorphic compare, in Printf, and in its own loop. *)
let[@inline never] churn n =
  let kept = Array.make 20000 [] in
  for i = 0 to n do kept.(i mod 20000) <- [ i; i + 1; i + 2; i + 3; i + 4; i + 5 ] done;
  Array.length kept

let[@inline never] look n =
  let a = Array.init 40 string_of_int and b = Array.init 40 string_of_int in
  let same = ref 0 in
  for _ = 1 to n do if compare a b = 0 then incr same done;
  !same

let[@inline never] print n =
  let length = ref 0 in
  for i = 1 to n do length := !length + String.length (Printf.sprintf "%d: %s %f" i "item" 1.5) done;
  !length

let[@inline never] spin n =
  let x = ref 1 in
  for i = 1 to n do x := (!x * 31 + i) mod 1000003 done;
  !x

let[@inline never] timed name phase n =
  let start = Sys.time () in
  ignore (Sys.opaque_identity (phase n));
  Printf.printf "%s %f\n" name (Sys.time () -. start)

let () =
  timed "churn" churn 6_000_000;
  timed "look" look 900_000;
  timed "print" print 700_000;
  timed "spin" spin 60_000_000

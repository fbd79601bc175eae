(* A nested function, two lambdas of one name, and a function that is inlined. *)
let[@inline always] scramble s = ((s * 1103) + 12345) mod 1000003 * 7 mod 1000003 * 11 mod 1000003

let[@inline never] repeat n f =
  let s = ref 1 in
  for _ = 1 to n do s := f !s done;
  !s

let[@inline never] distances n =
  let rec visit depth =
    if depth > 0 then visit (depth - 1) + depth
    else
      repeat n (fun s -> scramble s + n)
      + repeat (2 * n) (fun s -> ((s * s) + n) mod 999983)
  in
  visit (int_of_string Sys.argv.(1))

let () = Printf.printf "%d\n" (distances (100 * int_of_string Sys.argv.(2)))

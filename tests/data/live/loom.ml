(* Nearly all the time goes to spin, an operator and a closure.  The argument scales the work. *)
let[@inline never] rec spin n = if n < 2 then n else spin (n - 1) + spin (n - 2)

let[@inline never] rec ( <+> ) a n = if n = 0 then a else ((a * 31) + n) land 0xffff <+> n - 1

let[@inline never] weave' xs = List.fold_left (fun sum x -> sum + (x <+> 200)) 0 xs

let () =
  let xs = List.init 1000 (fun x -> x) in
  let total = ref 0 in
  for _ = 1 to int_of_string Sys.argv.(1) do
    total := !total + spin 27 + weave' xs
  done;
  print_int !total

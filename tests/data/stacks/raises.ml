(* Nearly all of its time goes to raising, from ML code and from C.  *)
let[@inline never] raiser n = if n >= 0 then raise Exit else n
let[@inline never] between n = 1 + raiser n
let[@inline never] catches n = try between n with Exit -> 0
let[@inline never] catches_c text = try 1 + int_of_string text with Failure _ -> 0

let[@inline never] work () =
  let sum = ref 0 in
  while Sys.time () < 0.4 do
    for i = 1 to 100_000 do
      sum := !sum + catches i + catches_c "x"
    done
  done;
  !sum

let () = ignore (work ())

(* Grinds for as many milliseconds of CPU time as its argument says, and sifts for 30. *)
let work milliseconds =
  let stop = Sys.time () +. (float milliseconds /. 1000.) and sum = ref 0 in
  while Sys.time () < stop do
    for n = 1 to 200_000 do
      sum := (!sum lxor n) * 31
    done
  done;
  !sum

let[@inline never] grind milliseconds = work milliseconds + 1

let[@inline never] sift () = work 30 + 1

let rec below depth f = if depth = 0 then f () else 1 + below (depth - 1) f

let () =
  let argument n = if n < Array.length Sys.argv then int_of_string Sys.argv.(n) else 0 in
  print_int (below (argument 2) (fun () -> grind (argument 1) + sift ()))

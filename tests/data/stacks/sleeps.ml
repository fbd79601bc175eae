let[@inline never] rec descend n =
  if n = 0 then String.length (read_line ()) else 1 + descend (n - 1)

let () = print_endline "ready"; ignore (descend (int_of_string Sys.argv.(1)))

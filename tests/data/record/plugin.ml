let[@inline never] rec plugged n = if n < 2 then n else plugged (n - 1) + plugged (n - 2)

let[@inline never] spin () =
  let stop = Sys.time () +. 0.1 in
  while Sys.time () < stop do ignore (Sys.opaque_identity (plugged 22)) done

let () = spin ()

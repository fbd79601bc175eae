(* Keeps lists and arrays alive, and computes between their updates; the argument says how much. *)
val work = valOf (Int.fromString (hd (CommandLine.arguments ())))
val lists = Array.array (500, [] : (int * int) list)
val blocks = Vector.tabulate (500, fn _ => CharArray.array (4000, #"x"))

fun compute (0, sum) = sum
  | compute (n, sum) = compute (n - 1, (sum * 31 + n) mod 65521)

val timer = Timer.startCPUTimer ()
fun isOver () = let val {usr, sys} = Timer.checkCPUTimer timer in Time.toReal (Time.+ (usr, sys)) > 1.5 end

fun loop (round, sum) =
  if round mod 1000 = 0 andalso isOver () then sum
  else (Array.update (lists, round mod 500, List.tabulate (200, fn i => (i, round)));
        CharArray.update (Vector.sub (blocks, round mod 500), sum mod 4000, #"y");
        loop (round + 1, compute (work, sum + length (Array.sub (lists, sum mod 500)))))

val sum = loop (0, 0)
val () = print (str (CharArray.sub (Vector.sub (blocks, sum mod 500), 0)) ^ "\n")

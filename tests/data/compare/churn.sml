(* Keeps a large table, builds lists, and logs the arguments that reached it. *)
val log = TextIO.openAppend "log"
val () = TextIO.output (log, String.concatWith " " (CommandLine.arguments ()) ^ "\n")
val () = TextIO.closeOut log

val table = Array.array (20, [] : int list)
fun fill day = Array.update (table, day mod 20, List.tabulate (20000, fn n => n + day))
val () = List.app fill (List.tabulate (100, fn day => day))
val () = print (Int.toString (Array.foldl (fn (list, sum) => sum + length list) 0 table))

(* All of it is inlined into the top level, so its stack has no frame.  *)
fun spin (0, sum) = sum
  | spin (n, sum) = spin (n - 1, Word.xorb (sum * 0w5, Word.fromInt n))
val () = print (Word.toString (spin (300000000, 0w1)))

(* Each is recursive, so that none is inlined, and has one caller.  *)
fun spin (0, sum) = sum
  | spin (n, sum) = spin (n - 1, Word.xorb (sum * 0w5, Word.fromInt n))
fun low n = if n > 9 then low (n - 1) + low (n - 3) else spin (40000000 * n, 0w1)
fun mid n = if n > 9 then mid (n - 1) + mid (n - 3) else low n + low (n + 1)
fun high n = if n > 9 then high (n - 1) + high (n - 3) else mid n + mid (n + 1)
val () = print (Word.toString (high (1 + length (CommandLine.arguments ()))))

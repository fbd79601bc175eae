(* Loops whose functions MLton inlines into one block.  Each step waits for the one before, and
   within a loop all steps are alike, so a function's share is its share of the steps.  There are
   enough that the loop's own instructions, which take a cycle or two from the first, hardly count. *)

fun one (x : Word64.word) =
  let val x = Word64.xorb (x * 0wx1E3779B1, 0w5) * x + 0w3
      val x = Word64.xorb (x * 0wx05EBCA6B, 0w7) * x + 0w5
  in Word64.xorb (x * 0wx27D4EB2F, 0w9) * x + 0w7 end
fun three (x : Word64.word) =
  let val x = Word64.xorb (x * 0wx165667B1, 0w11) * x + 0w9
      val x = Word64.xorb (x * 0wx2545F491, 0w13) * x + 0w11
      val x = Word64.xorb (x * 0wx1B873593, 0w15) * x + 0w13
      val x = Word64.xorb (x * 0wx4C9E2D51, 0w17) * x + 0w15
      val x = Word64.xorb (x * 0wx7FEB352D, 0w19) * x + 0w17
      val x = Word64.xorb (x * 0wx046CA68B, 0w21) * x + 0w19
      val x = Word64.xorb (x * 0wx2C1B3C6D, 0w23) * x + 0w21
      val x = Word64.xorb (x * 0wx297A2D39, 0w25) * x + 0w23
  in Word64.xorb (x * 0wx68E31DA5, 0w27) * x + 0w25 end
fun words (0w0 : word, x) = x | words (k, x) = words (k - 0w1, three (one x))

fun inner (x : real) = 3.0 / (2.0 / (3.25 / (2.25 / x + 1.25) + 1.75) + 1.0) + 1.5
fun outer (x : real) =
  let val y = inner (4.0 / (5.0 / (4.25 / (5.25 / x + 2.25) + 2.75) + 2.0) + 2.5)
  in 7.0 / (6.0 / (7.25 / (6.25 / y + 3.25) + 3.75) + 3.0) + 3.5 end
fun last (x : real) =
  let val y = 8.0 / (9.0 / (8.25 / (9.25 / x + 4.25) + 4.75) + 4.0) + 4.5
  in 11.0 / (10.0 / (11.25 / (10.25 / y + 5.25) + 5.75) + 5.0) + 5.5 end
fun reals (0w0 : word, x) = x | reals (k, x) = reals (k - 0w1, last (outer x))

val table = Array.tabulate (256, fn i => Word.fromInt (i * 77 + 5) mod 0w256)
fun near i = Word.xorb (Unsafe.Array.sub (table, Word.toIntX i), 0w1)
fun far i =
  let val i = Word.xorb (Unsafe.Array.sub (table, Word.toIntX i), 0w2)
      val i = Word.xorb (Unsafe.Array.sub (table, Word.toIntX i), 0w3)
      val i = Word.xorb (Unsafe.Array.sub (table, Word.toIntX i), 0w4)
  in Word.xorb (Unsafe.Array.sub (table, Word.toIntX i), 0w5) end
fun loads (0w0 : word, i) = i | loads (k, i) = loads (k - 0w1, near (far i))

fun count (s : string, []) = 0
  | count (s, x :: rest) = (if x = s then 1 else 0) + count (s, rest)

fun fib n =
  if n < 2 then
    n
  else
    fib (n - 1) + scale (fib (n - 2))
and scale (n : int) = Word.toIntX (Word.andb (Word.fromInt n * 0w13, 0wxFF))

val () = print (Word64.toString (words (0w20000000, 0w1)) ^ "\n")
val () = print (Real.toString (reals (0w8000000, 1.0)) ^ "\n")
val () = print (Word.toString (loads (0w60000000, 0w0)) ^ "\n")
val () = print (Int.toString (fib (count ("--", CommandLine.arguments ()))) ^ "\n")

(* Four phases that time themselves.  Each prints its function's name and CPU seconds.
   fib and ackermann stay functions; MLton inlines collatz and orbit into main. *)

fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)

fun ackermann (0, n) = n + 1
  | ackermann (m, 0) = ackermann (m - 1, 1)
  | ackermann (m, n) = ackermann (m - 1, ackermann (m, n - 1))

fun chains limit =
  let
    fun collatz (start, n, steps) =
      if n = 1 then
        (if start = limit then steps else collatz (start + 1, start + 1, steps))
      else if n mod 2 = 0 then
        collatz (start, n div 2, steps + 1)
      else
        collatz (start, 3 * (n mod 100000000) + 1, steps + 1)
  in
    collatz (1, 1, 0)
  end

fun orbit (k, x) =
  if k = 0 then
    x
  else
    orbit (k - 1, 3.9 * x * (1.0 - x) / (1.0 + x / 1000.0))

val timer = Timer.startCPUTimer ()
val last = ref Time.zeroTime

fun finish (name, result) =
  let
    val {usr, sys} = Timer.checkCPUTimer timer
    val now = Time.+ (usr, sys)
  in
    print (name ^ " " ^ Time.fmt 4 (Time.- (now, !last)) ^ " " ^ Int.toString result ^ "\n");
    last := now
  end

val () = finish ("fib", fib 37)
val () = finish ("ackermann", ackermann (3, 11))
val () = finish ("chains.collatz", chains 600000)
val () = finish ("orbit", Real.floor (1000.0 * orbit (25000000, 0.3)))

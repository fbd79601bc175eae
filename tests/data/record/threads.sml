(* A thread and a call from C, each begun below a function that is not its caller. *)
structure T = MLton.Thread

fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
fun burn () =
  let
    val timer = Timer.startCPUTimer ()
    fun loop sum =
      if Time.toMilliseconds (#usr (Timer.checkCPUTimer timer)) < 200 then loop (fib 25) else sum
  in
    loop 0
  end

fun inThread () = print (Int.toString (burn ()))
fun startsThread () =
  T.switch (fn back => T.prepare (T.new (fn () =>
    (inThread (); T.switch (fn _ => T.prepare (back, ())))), ()))

fun calledBack () = print (Int.toString (burn ()))
val () = (_export "called_back" public : (unit -> unit) -> unit;) calledBack
fun callsC () = (_import "called_back" public reentrant : unit -> unit;) ()

val () = (startsThread (); callsC ())

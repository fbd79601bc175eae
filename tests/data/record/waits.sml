(* Steps that compute, sleep, read a pipe and wait for a file's lock.  Each prints its seconds. *)
structure IO = Posix.IO
fun now () = Time.toReal (Time.now ())
fun nap seconds = OS.Process.sleep (Time.fromReal seconds)
val byte = Word8VectorSlice.full (Word8Vector.fromList [0w0])
val {infd = fromFeeder, outfd = toMain} = IO.pipe ()
val {infd = fromMain, outfd = toFeeder} = IO.pipe ()
val file = Posix.FileSys.creat ("lock", Posix.FileSys.S.irwxu)
fun setLock kind =
  ignore (IO.setlkw (file, IO.FLock.flock {ltype = kind, whence = IO.SEEK_SET, start = 0, len = 0, pid = NONE}))

fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
fun computes () =
  let val stop = now () + 0.04
      fun loop sum = if now () < stop then loop (sum + fib 20) else sum
  in if loop 0 = 1 then print "" else () end
fun sleeps () = (nap 0.06; ignore (now ()))
fun reads () = (ignore (IO.writeVec (toFeeder, byte)); ignore (IO.readVec (fromFeeder, 1)))
fun locks () = (setLock IO.F_WRLCK; setLock IO.F_UNLCK; ignore (now ()))

(* It answers late, and by then holds the lock. *)
fun feeder () =
  if Word8Vector.length (IO.readVec (fromMain, 1)) = 0 then Posix.Process.exit 0w0
  else (nap 0.03; setLock IO.F_WRLCK; ignore (IO.writeVec (toMain, byte));
        nap 0.02; setLock IO.F_UNLCK; feeder ())

val () = case Posix.Process.fork () of NONE => (IO.close toFeeder; feeder ()) | SOME _ => ()
val steps = map (fn (name, step) => (name, step, ref 0.0))
                [("computes", computes), ("sleeps", sleeps), ("reads", reads), ("locks", locks)]
fun round (_, step, time) = let val start = now () in step (); time := !time + now () - start end
val rounds = valOf (Int.fromString (hd (CommandLine.arguments ())))
val () = List.app (fn _ => List.app round steps) (List.tabulate (rounds, fn i => i))
val () = List.app (fn (name, _, time) => print (name ^ " " ^ Real.toString (!time) ^ "\n")) steps

(* Steps that count their own bytes.  The argument is the number of rounds. *)
val sink : int list ref = ref []
val numbers = ref (Array.array (0, 0))
val texts = ref (Vector.fromList [""])
val total = ref 0w0

fun lists 0 = ()
  | lists n = (sink := [n, n + 1, n + 2]; lists (n - 1))

fun computes 0 = ()
  | computes n = (total := !total * 0w31 + Word.fromInt n; computes (n - 1))

fun arrays 0 = ()
  | arrays n = (numbers := Array.array (500 + n, n); arrays (n - 1))

fun pointers 0 = ()
  | pointers n = (texts := Vector.tabulate (400 + n, fn i => if i = n then "a" else "b"); pointers (n - 1))

fun large n = if n mod 50 = 0 then numbers := Array.array (500000 + n, n) else ()

val steps = [("lists", fn _ => lists 4000), ("computes", fn _ => computes 100000),
             ("arrays", fn _ => arrays 30), ("pointers", fn _ => pointers 20), ("large", large)]
val counts = Array.array (length steps, 0 : IntInf.int)
val isCounting = length (CommandLine.arguments ()) > 1

(* The runtime's count is right only after a collection. *)
fun allocated () =
  if isCounting then (MLton.GC.collect (); MLton.GC.Statistics.bytesAllocated ()) else 0

fun runSteps _ _ [] = ()
  | runSteps round i ((_, step) :: rest) =
      let val early = allocated ()
      in step round;
         Array.update (counts, i, Array.sub (counts, i) + allocated () - early);
         runSteps round (i + 1) rest
      end

fun rounds 0 = ()
  | rounds n = (runSteps n 0 steps; rounds (n - 1))

val () = rounds (valOf (Int.fromString (hd (CommandLine.arguments ()))))
val _ = foldl (fn ((name, _), i) =>
                 (print (name ^ " " ^ IntInf.toString (Array.sub (counts, i)) ^ "\n"); i + 1)) 0 steps
val () = if foldl op+ 0 (!sink) + Array.sub (!numbers, 0) + size (Vector.sub (!texts, 0)) + Word.toIntX (!total mod 0w2) < 0 then print "" else ()

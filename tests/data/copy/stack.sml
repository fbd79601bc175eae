(* Calls that stay calls, a function that is inlined, and enough garbage for the collector. *)
structure Tree =
   struct
      datatype t = Leaf | Node of t * int * t
      fun insert (Leaf, k) = Node (Leaf, k, Leaf)
        | insert (Node (l, v, r), k) =
          if k < v then Node (insert (l, k), v, r) else Node (l, v, insert (r, k))
      fun size Leaf = 0
        | size (Node (l, _, r)) = size l + 1 + size r
   end

fun scramble s = (s * 1103 + 12345) mod 1000003 * 7 mod 1000003 * 11 mod 1000003

fun grow (0, _, t) = t
  | grow (i, s, t) = grow (i - 1, scramble s, Tree.insert (t, s))

fun read n = if n < 2 then n else read (n - 1) + read (n - 2)

fun descend (0, n) = Tree.size (grow (n, 42, Tree.Leaf)) + read (if n > 9999 then 35 else 9)
  | descend (depth, n) = descend (depth - 1, n) + depth

val [depth, n] = List.mapPartial Int.fromString (CommandLine.arguments ())
val () = print (Int.toString (descend (depth, n)) ^ "\n")

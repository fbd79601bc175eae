(* Prints how many distinct words the files that it is given have, and the commonest. *)
structure Table =
   struct
      val buckets: (string * int ref) list array = Array.array (4093, [])

      fun hash word = Word.fromInt (size word)

      fun find (_, []) = NONE
        | find (word: string, (key, total) :: rest) =
          if key = word then SOME total else find (word, rest)

      fun count word =
         let
            val slot = Word.toInt (hash word mod Word.fromInt (Array.length buckets))
            val bucket = Array.sub (buckets, slot)
         in
            case find (word, bucket) of
               SOME total => total := !total + 1
             | NONE => Array.update (buckets, slot, (word, ref 1) :: bucket)
         end

      fun all () = Array.foldl op @ [] buckets
   end

fun read file =
   let
      val stream = TextIO.openIn file
      fun loop () =
         case TextIO.inputLine stream of
            SOME line => (List.app Table.count (String.tokens (not o Char.isAlpha) line); loop ())
          | NONE => TextIO.closeIn stream
   in
      loop ()
   end

fun commoner ((word, ref total), best as (_, most)) = if total > most then (word, total) else best

val () = List.app read (CommandLine.arguments ())
val words = Table.all ()
val (word, total) = List.foldl commoner ("", 0) words
val () = print (Int.toString (length words) ^ " words; " ^ word ^ " " ^ Int.toString total ^ " times\n")

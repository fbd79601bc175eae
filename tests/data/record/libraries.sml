(* As much of the SML/NJ library as one program can use, below a deep stack and over a growing heap. *)
val rounds = valOf (Int.fromString (hd (CommandLine.arguments ())))
val numbers = List.tabulate (1500, fn i => i * 7919 mod 1543)
val words = map (fn n => "w" ^ Int.toString n) numbers

structure Dfa = RegExpFn (structure P = AwkSyntax structure E = DfaEngine)
structure Backtrack = RegExpFn (structure P = AwkSyntax structure E = BackTrackEngine)
structure Html = HTMLParserFn (struct
  type context = {file : string option, line : int}
  fun badStartTag _ _ = () fun badEndTag _ _ = () fun badAttrVal _ _ = ()
  fun lexError _ _ = () fun syntaxError _ _ = () fun missingAttrVal _ _ = ()
  fun missingAttr _ _ = () fun unknownAttr _ _ = () fun unquotedAttrVal _ _ = ()
end)

fun save (file, text) =
  let val out = TextIO.openOut file in TextIO.output (out, text); TextIO.closeOut out end

val () = save ("in.json", "[" ^ String.concatWith ", " (map (fn w => "{\"" ^ w ^ "\": [1.5, 22]}") words) ^ "]")
val () = save ("in.sexp", "(" ^ concat (map (fn w => "(" ^ w ^ " 12 \"s\")") words) ^ ")")
val () = save ("in.html", "<HTML><HEAD><TITLE>t</TITLE></HEAD><BODY>"
                          ^ concat (map (fn w => "<P><B>" ^ w ^ "</B></P>") words) ^ "</BODY></HTML>")

fun json () = case JSONParser.parseFile "in.json" of JSON.ARRAY items => length items | _ => 0
fun sexp () = length (SExpParser.parseFile "in.sexp")
fun html () = case Html.parseFile "in.html" of HTML.HTML {head, ...} => length head

fun matches find = length (List.filter (fn w => isSome (StringCvt.scanString find w)) words)
fun regexps () =
  matches (Dfa.find (Dfa.compileString "(1|2)*3[0-9]+"))
  + matches (Backtrack.find (Backtrack.compileString "(1|2)*3[0-9]+"))

val kept = ref []
fun maps () =
  let val tree = foldr (fn (n, tree) => IntRedBlackMap.insert (tree, n, words)) IntRedBlackMap.empty numbers
  in kept := tree :: !kept; length (ListMergeSort.sort String.> words) end

fun below 0 = json () + sexp () + html () + regexps () + maps ()
  | below depth = 1 + below (depth - 1)

val () = print (Int.toString (foldl op+ 0 (List.tabulate (rounds, fn _ => below 780))) ^ "\n")

fun descend 0 = size (valOf (TextIO.inputLine TextIO.stdIn))
  | descend n = 1 + descend (n - 1)
val () = (print "ready\n"; print (Int.toString (descend (valOf (Int.fromString (hd (CommandLine.arguments ())))))))

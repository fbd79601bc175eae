(* Prints the commonest words of the files that it is given, with the lines where each is first seen. *)
let is_letter c = Char.lowercase_ascii c <> Char.uppercase_ascii c

let words_of line =
  let blanked = String.map (fun c -> if is_letter c then c else ' ') line in
  List.filter (fun word -> word <> "") (String.split_on_char ' ' blanked)

let counts = ref []

let find word = List.assoc_opt word !counts

let add word entry = counts := (word, entry) :: !counts

let count place word =
  match find word with
  | Some (total, _) -> incr total
  | None -> add word (ref 1, place)

let read file =
  let channel = open_in file in
  let rec go number =
    match input_line channel with
    | line ->
        let place = Printf.sprintf "%s:%d" file number in
        List.iter (count place) (words_of line);
        go (number + 1)
    | exception End_of_file -> close_in channel
  in
  go 1

let all () = !counts

let () =
  List.iter read (List.tl (Array.to_list Sys.argv));
  List.sort (fun (_, (a, _)) (_, (b, _)) -> compare !b !a) (all ())
  |> List.iteri (fun rank (word, (total, place)) ->
         if rank < 3 then Printf.printf "%d %s, first at %s\n" !total word place)

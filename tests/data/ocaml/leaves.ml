(* Functions that own no frametable site, in places where a guess could go wrong.
   Markers as in shapes.ml. *)

let first x = x + 1 (*: Leaves.first *)

module Outer = struct
  let opens x = x + 2 (*: Leaves.Outer.opens *)
  let known x = [ x ] (*: Leaves.Outer.known *)
  let between x = x + 3 (*: Leaves.Outer.between *)
  let other x = [ x; x ] (*: Leaves.Outer.other *)

  module Inner = struct
    let alone x = x + 4 (*: Leaves.Outer.Inner.alone *)
  end

  let last x = [ x; x; x ] (*: Leaves.Outer.last *)
end

let () =
  let rec spin n = if n > 0 then spin (n - 1) in (*: Leaves.spin *)
  spin 3

let sum xs = (*: Leaves.sum *)
  let rec loop total = function (*: Leaves.sum.loop *)
    | [] -> total
    | x :: rest -> loop (total + x) rest
  in
  [ loop 0 xs ]

let doubled xs = (*: Leaves.doubled *)
  List.map (fun x -> x * 2) xs (*: Leaves.doubled.(fun) *)

let before_table x = Outer.known x (*: Leaves.before_table *)
let table =
  [ (fun x -> x + 5) ] (*: Leaves.table.(fun) *)

let squares =
  Array.init 9 (fun i -> i * i) (*: Leaves.squares.(fun) *)

let twice a = (*: Leaves.twice *)
  let b = a + 1 in
  Sys.opaque_identity (
    let twice c = [ b; c ] in (*: Leaves.twice.twice *)
    Sys.opaque_identity twice)

let moved xs = (*: Leaves.moved *)
  let once x = String.length (string_of_int x) + 1 in
  List.map
    (fun x -> once x) (*: Leaves.moved.(fun) *)
    xs

module Make (X : sig val x : int end) : sig val all : (int -> int) list end = struct
  let boxed y = List.length [ X.x; y ] (*: Leaves.Make.boxed *)
  let bare y = y + 6 (*: Leaves.Make.bare *)
  let more y = List.length [ y; X.x ] (*: Leaves.Make.more *)
  let all = [ boxed; bare; more ]
end

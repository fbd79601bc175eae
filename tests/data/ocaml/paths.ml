(* Prints "FILE LINE COLUMN named|lambda PATH" for each function in the given .cmt files.
   Needs the compiler-libs of OCaml 4.10 to 5.1. *)

open Parsetree
open Ast_iterator

let scope = ref []

let within name visit =
  scope := name :: !scope;
  visit ();
  scope := List.tl !scope

(* The type checker puts a default value, or an unpacked module, between two parameters. *)
let binds_parameter e =
  List.exists (fun a -> List.mem a.attr_name.txt [ "#default"; "#modulepat" ]) e.pexp_attributes

let rec is_function e =
  match e.pexp_desc with
  | Pexp_fun _ | Pexp_function _ -> true
  | Pexp_constraint (e, _) | Pexp_newtype (_, e) -> is_function e
  | Pexp_let (_, _, body) | Pexp_letmodule (_, _, body) -> binds_parameter e && is_function body
  | _ -> false

let rec name_of p =
  match p.ppat_desc with
  | Ppat_var name -> Some name.txt
  | Ppat_constraint (p, _) -> name_of p
  | _ -> None

(* Any of a curried function's parameters may be where the compiler starts it. *)
let rec definition kind self e =
  let at = e.pexp_loc.loc_start in
  Printf.printf "%s %d %d %s %s\n" (Filename.basename at.pos_fname) at.pos_lnum
    (at.pos_cnum - at.pos_bol) kind (String.concat "." (List.rev !scope));
  match e.pexp_desc with
  | Pexp_fun (_, _, _, body) | Pexp_constraint (body, _) | Pexp_newtype (_, body)
    when is_function body -> definition kind self body
  | Pexp_let (_, bindings, body) ->
      List.iter (fun b -> self.expr self b.pvb_expr) bindings;
      definition kind self body
  | Pexp_letmodule (_, _, body) -> definition kind self body
  | _ -> default_iterator.expr self e

(* A local value adds to the path only if it is a function. *)
let binding ~is_local self { pvb_pat; pvb_expr } =
  match name_of pvb_pat with
  | Some name when is_function pvb_expr -> within name (fun () -> definition "named" self pvb_expr)
  | Some name when not is_local -> within name (fun () -> self.expr self pvb_expr)
  | _ -> self.expr self pvb_expr

let expr self e =
  match e.pexp_desc with
  | Pexp_fun _ | Pexp_function _ -> within "(fun)" (fun () -> definition "lambda" self e)
  | Pexp_let (_, bindings, body) ->
      List.iter (binding ~is_local:true self) bindings;
      self.expr self body
  | Pexp_letmodule ({ txt = Some name }, m, body) ->
      within name (fun () -> self.module_expr self m);
      self.expr self body
  | _ -> default_iterator.expr self e

let module_binding self m =
  within (Option.value m.pmb_name.txt ~default:"_") (fun () -> self.module_expr self m.pmb_expr)

let class_declaration self c =
  within c.pci_name.txt (fun () -> default_iterator.class_declaration self c)

let class_field self field =
  match (field.pcf_desc, !scope) with
  | Pcf_method (name, _, Cfk_concrete (_, { pexp_desc = Pexp_poly (e, _) })), (inner :: outer as all) ->
      scope := (inner ^ "#" ^ name.txt) :: outer;
      if is_function e then definition "lambda" self e else self.expr self e;
      scope := all
  | _ -> default_iterator.class_field self field

let () =
  let value_binding = binding ~is_local:false in
  let self =
    { default_iterator with expr; module_binding; value_binding; class_declaration; class_field }
  in
  for i = 1 to Array.length Sys.argv - 1 do
    match (Cmt_format.read_cmt Sys.argv.(i)).cmt_annots with
    | Implementation tree -> self.structure self (Untypeast.untype_structure tree)
    | _ -> ()
  done

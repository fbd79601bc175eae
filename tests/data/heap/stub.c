#include <caml/alloc.h>
#include <caml/memory.h>

value stub_list(value length)
{
    CAMLparam0();
    CAMLlocal2(list, cell);
    list = Val_emptylist;
    for (long i = 0; i < Long_val(length); i++) {
        cell = caml_alloc_small(2, 0);
        Field(cell, 0) = Val_long(i);
        Field(cell, 1) = list;
        list = cell;
    }
    CAMLreturn(list);
}

value stub_floats(value length)
{
    return caml_alloc_float_array(Long_val(length));
}

value stub_unwritten(value length)
{
    return caml_alloc_small(Long_val(length), Double_array_tag);
}

#include <caml/callback.h>

value through_c(value function)
{
    return Val_long(Long_val(caml_callback(function, Val_unit)));
}

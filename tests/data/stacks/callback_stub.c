#include <caml/callback.h>

value call(value function)
{
    return Val_long(Long_val(caml_callback(function, Val_unit)) + 1);
}

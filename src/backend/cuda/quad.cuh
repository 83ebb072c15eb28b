/* Four numbers that a thread loads, stores and works on together. */
#pragma once

template <class Real> struct alignas(16) hr_quad { Real x, y, z, w; };

/* The quad of function(x...), function(y...) and so on. */
template <class Function, class... Quads>
__device__ inline auto hr_each(Function function, Quads... q) {
    return hr_quad<decltype(function(q.x...))>{function(q.x...), function(q.y...), function(q.z...),
                                               function(q.w...)};
}

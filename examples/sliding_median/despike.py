from array import array

import opweave
import smooth

signal = array("f", [1, 2, 90, 4, 5, -70, 7])
values, indices = smooth.sliding_median(signal, window=3)
print(values.tolist(), indices.tolist())
print(opweave.supports("sliding_median", "bfloat16"), opweave.supports("sliding_median", "int8"))

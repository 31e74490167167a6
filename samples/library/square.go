// Squares a matrix: go run square.go
package main

// #cgo pkg-config: gpuc
// #include <gpuc/gpuc.h>
import "C"

import (
	"fmt"
	"log"
	"runtime"
	"unsafe"
)

func check(status C.gpuc_status) {
	if status != C.GPUC_OK {
		log.Fatal(C.GoString(C.gpuc_last_error()))
	}
}

func main() {
	// The last error belongs to the thread that met it.
	runtime.LockOSThread()

	var gpu *C.gpuc_context
	check(C.gpuc_open(nil, &gpu))
	defer C.gpuc_close(gpu)

	values := [4]float32{1, 2, 3, 4}
	bytes, size := (*C.uint8_t)(unsafe.Pointer(&values)), C.size_t(unsafe.Sizeof(values))
	shape := [2]C.size_t{2, 2}
	var a, square *C.gpuc_tensor
	check(C.gpuc_tensor_create(gpu, C.GPUC_F32, &shape[0], 2, &a))
	defer C.gpuc_tensor_destroy(a)
	check(C.gpuc_tensor_write(a, bytes, size))

	check(C.gpuc_matmul(a, a, &square))
	defer C.gpuc_tensor_destroy(square)
	check(C.gpuc_tensor_read(square, bytes, size))
	fmt.Println(values)
}

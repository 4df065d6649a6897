;; Hands the host a long text on each return from a recursion, where wasmtime does not look at the clock.
(component
  (import "toolcell:tool/host@0.1.0" (instance $host
    (export "progress" (func (param "done" f64) (param "total" (option f64)) (param "message" (option string))))))
  (core module $heap
    (memory (export "memory") 300)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $progress (canon lower (func $host "progress") (memory $memory)))
  (core module $tool
    (import "env" "memory" (memory 1))
    (import "env" "progress" (func $progress (param f64 i32 f64 i32 i32 i32)))
    (data (i32.const 100) "{\"type\":\"object\"}1")
    (data (i32.const 8) "\64\00\00\00\11\00\00\00")
    (data (i32.const 16) "\00\00\00\00\75\00\00\00\01\00\00\00")
    (func $descend (param $depth i32)
      (if (local.get $depth) (then (call $descend (i32.sub (local.get $depth) (i32.const 1)))))
      (call $progress (f64.const 0) (i32.const 0) (f64.const 0) (i32.const 1) (i32.const 0x10000) (i32.const 0x1000000)))
    (func (export "text") (result i32) i32.const 8)
    (func (export "handler") (param i32 i32) (result i32) (call $descend (i32.const DEPTH)) i32.const 16))
  (core instance $tool (instantiate $tool
    (with "env" (instance (export "memory" (memory $memory)) (export "progress" (func $progress))))))
  (type $failure (record (field "code" string) (field "message" string)))
  (func $text (result string) (canon lift (core func $tool "text") (memory $memory)))
  (func $handler (param "input" string) (result (result string (error $failure)))
    (canon lift (core func $tool "handler") (memory $memory) (realloc $realloc)))
  (instance $exports
    (export "failure" (type $failure))
    (export "description" (func $text))
    (export "input-schema" (func $text))
    (export "handler" (func $handler)))
  (export "toolcell:tool/tool@0.1.0" (instance $exports)))

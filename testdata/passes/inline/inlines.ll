; ARGS: --passes inline
; NOT-RUN @no_return: it reaches `unreachable` on every input
; CHECK-LABEL: define {{.*}}@tiny(
; CHECK-NEXT: ret i32 %x
define i32 @tiny(i32 %x) {
  %r = call i32 @same(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@two_returns(
; CHECK-NOT: call
; CHECK: phi i32 [ 1, {{.*}} ], [ 2, {{.*}} ]
define i32 @two_returns(i1 %c) {
  %r = call i32 @choose(i1 %c)
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@known_argument(
; CHECK-NOT: {{call|br i1}}
; CHECK: ret i32 2
define i32 @known_argument() {
  %r = call i32 @choose(i1 false)
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@no_return(
; CHECK-NEXT: unreachable
define i32 @no_return() {
  %r = call i32 @never()
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@in_a_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT: alloca i32
; CHECK: loop:
define void @in_a_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @framed()
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The callee's pointer now leads into this frame.
; CHECK-LABEL: define {{.*}}@tail_call(
; CHECK: {{^ *}}call void @take(ptr %a)
define void @tail_call() {
  %a = alloca i32
  call void @forward(ptr %a)
  ret void
}

; CHECK-LABEL: define {{.*}}@scopes(
; CHECK: store i32 1, ptr %p{{(, align 4)?$}}
define void @scopes(ptr %p) {
  call void @scoped(ptr %p)
  ret void
}

; CHECK-LABEL: define {{.*}}@structure(
; CHECK-NEXT: store i32 3, ptr %p
define void @structure(ptr %p) {
  call void @make(ptr sret(i32) %p)
  ret void
}

; CHECK-LABEL: define {{.*}}@same(
; CHECK: ret i32 %x
define i32 @same(i32 %x) {
  ret i32 %x
}

define i32 @choose(i1 %c) alwaysinline {
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}

define i32 @never() alwaysinline {
  unreachable
}

define void @framed() alwaysinline {
  %a = alloca i32
  call void @take(ptr %a)
  ret void
}

define void @forward(ptr %p) alwaysinline {
  tail call void @take(ptr %p)
  ret void
}

define void @scoped(ptr %p) alwaysinline {
  store i32 1, ptr %p, !noalias !0
  ret void
}

define void @make(ptr sret(i32) %p) alwaysinline {
  store i32 3, ptr %p
  ret void
}

declare void @take(ptr)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

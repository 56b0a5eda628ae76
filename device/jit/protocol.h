/* protocol.h - How the device talks to softgcn-compile.  It sends a request and a struct ir_region on the compiler's
   standard input, a stream socket, and gets a reply there.  The compiler ends when the socket closes.  */
#pragma once
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* LLVM's optimisers now and then crash or never finish; the compiler then ends, and the next one is
   asked for plain code.  */
enum jit_effort
{
  JIT_OPTIMISED,
  JIT_PLAIN,
  JIT_EFFORTS
};

enum jit_simd
{
  JIT_SIMD_NATIVE,
  JIT_SIMD_AVX2
};

struct jit_request
{
  uint32_t effort, simd;
};

/* SIZE bytes follow: position-independent code that starts with its entry, or the text of an error.  */
struct jit_reply
{
  uint32_t size;
  uint32_t failed;
};

static inline bool
jit_transfer (int socket, bool sending, const void *data, size_t size)
{
  for (size_t done = 0; done < size;)
    {
      uint8_t *rest = (uint8_t *)data + done;
      const ssize_t moved
          = sending ? send (socket, rest, size - done, MSG_NOSIGNAL) : recv (socket, rest, size - done, 0);
      if (moved > 0)
        done += moved;
      else if (moved == 0 || errno != EINTR)
        return false;
    }
  return true;
}

static inline bool
jit_send (int socket, const void *data, size_t size)
{
  return jit_transfer (socket, true, data, size);
}

static inline bool
jit_receive (int socket, void *data, size_t size)
{
  return jit_transfer (socket, false, data, size);
}

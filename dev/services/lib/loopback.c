// Preloaded into JVMs, it keeps their servers on loopback. Several of Hadoop's and Tez's have no setting for that.
#define _GNU_SOURCE
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, __CONST_SOCKADDR_ARG any, socklen_t size) {
  const struct sockaddr *address = any.__sockaddr__;
  struct sockaddr_in loopback;
  if (address->sa_family == AF_INET && any.__sockaddr_in__->sin_addr.s_addr == htonl(INADDR_ANY)) {
    loopback = *any.__sockaddr_in__;
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = (const struct sockaddr *)&loopback;
  }
  return (int)syscall(SYS_bind, socket, address, size);
}

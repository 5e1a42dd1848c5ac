package weir.bridge;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The connection to the Go driver. It is a socket, as launch scripts and loggers write to standard output. */
final class Driver {
  private final DataInputStream in;
  private final DataOutputStream out;

  /** Standard input gives a loopback port, and the password by which the driver knows its own JVM. */
  Driver() throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), Integer.parseInt(input.readLine()));
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    out.write(input.readLine().getBytes(StandardCharsets.UTF_8));
    out.write(Frame.GREETING);
    out.flush();
    if (!Arrays.equals(Frame.readBytes(in, Frame.GREETING.length), Frame.GREETING)) {
      throw new IOException("the driver is of another version");
    }
  }

  /** Returns the kind of the next frame, or -1 once the driver has hung up or died. */
  int readKind() {
    try {
      return in.read();
    } catch (IOException e) {
      return -1;
    }
  }

  Frame.Fields readBody() throws IOException {
    return new Frame.Fields(Frame.readBytes(in, Frame.readLength(in)));
  }

  synchronized void send(char kind, Frame.Body body) throws IOException {
    body.send(out, kind);
  }
}

package weir.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The messages to and from Go. Package internal/engine/wire describes them. */
public final class Frame {
  static final byte[] GREETING = "\0weir bridge 1\n".getBytes(UTF_8);
  static final char TASK = 'T', BLOCK = 'B', END = 'E', HEARTBEAT = 'H', REPORT = 'R', FAILURE = 'F';
  static final char OPEN = 'o', READY = 'y', RUN = 'r', KILL = 'k', STARTED = 's', REPORTED = 't', DONE = 'd', FAILED = 'f';
  private static final int MAX_BODY = 1 << 30;

  private Frame() {}

  /** Reads the length that follows a frame's kind. */
  static int readLength(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MAX_BODY) {
      throw new IOException("a message from weir is damaged");
    }
    return length;
  }

  public static byte[] readBytes(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  /** A body that is being written. */
  public static final class Body {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public Body putInt(int n) {
      return putRaw(ByteBuffer.allocate(4).putInt(n).array());
    }

    public Body putLong(long n) {
      return putRaw(ByteBuffer.allocate(8).putLong(n).array());
    }

    public Body putRaw(byte[] data) {
      bytes.write(data, 0, data.length);
      return this;
    }

    public Body putBytes(byte[] data) {
      return putInt(data.length).putRaw(data);
    }

    public Body putText(String text) {
      return putBytes(text.getBytes(UTF_8));
    }

    public byte[] toBytes() {
      return bytes.toByteArray();
    }

    void send(DataOutputStream out, char kind) throws IOException {
      out.write(kind);
      out.writeInt(bytes.size());
      bytes.writeTo(out);
      out.flush();
    }
  }

  /** Takes values off a body. */
  public static final class Fields {
    private final ByteBuffer rest;

    public Fields(byte[] body) {
      rest = ByteBuffer.wrap(body);
    }

    public int getInt() {
      return rest.getInt();
    }

    public long getLong() {
      return rest.getLong();
    }

    public boolean getBool() {
      return rest.get() != 0;
    }

    public byte[] getBytes() {
      byte[] bytes = new byte[getInt()];
      rest.get(bytes);
      return bytes;
    }

    public String getText() {
      return new String(getBytes(), UTF_8);
    }

    public <V> List<V> getList(Supplier<V> value) {
      List<V> list = new ArrayList<>();
      for (int n = getInt(); n > 0; n--) {
        list.add(value.get());
      }
      return list;
    }

    public <V> Map<String, V> getMap(Supplier<V> value) {
      Map<String, V> map = new TreeMap<>();
      for (int n = getInt(); n > 0; n--) {
        map.put(getText(), value.get());
      }
      return map;
    }
  }
}

package weir.bridge.spark;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;
import weir.bridge.Frame;
import weir.bridge.Worker;

/** Writes byte arrays after their lengths. Spark would choose Kryo, which is slow to start and limits their size. */
final class BlockSerializer extends Serializer implements Serializable {
  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    return new Instance();
  }

  /** Scala declares no exceptions, but catches them by their types. */
  private static void unchecked(Closeable action) {
    try {
      action.close();
    } catch (IOException e) {
      throw Worker.<RuntimeException>unchecked(e);
    }
  }

  /** A shuffle uses only streams. */
  private static final class Instance extends SerializerInstance {
    @Override
    public SerializationStream serializeStream(OutputStream stream) {
      return new Output(new DataOutputStream(stream));
    }

    @Override
    public DeserializationStream deserializeStream(InputStream stream) {
      return new Input(new DataInputStream(stream));
    }

    @Override
    public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
      throw new UnsupportedOperationException();
    }
  }

  private static final class Output extends SerializationStream {
    private final DataOutputStream out;

    Output(DataOutputStream out) {
      this.out = out;
    }

    @Override
    public <T> SerializationStream writeObject(T value, ClassTag<T> type) {
      unchecked(() -> {
        out.writeInt(((byte[]) value).length);
        out.write((byte[]) value);
      });
      return this;
    }

    @Override
    public void flush() {
      unchecked(out::flush);
    }

    @Override
    public void close() {
      unchecked(out);
    }
  }

  private static final class Input extends DeserializationStream {
    private final DataInputStream in;

    Input(DataInputStream in) {
      this.in = in;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T readObject(ClassTag<T> type) {
      try {
        int length = in.readInt();
        try {
          return (T) Frame.readBytes(in, length);
        } catch (EOFException e) {
          // Spark would take this exception for the stream's proper end.
          throw new IOException("a shuffled block is cut short", e);
        }
      } catch (IOException e) {
        throw Worker.<RuntimeException>unchecked(e);
      }
    }

    @Override
    public void close() {
      unchecked(in);
    }
  }
}

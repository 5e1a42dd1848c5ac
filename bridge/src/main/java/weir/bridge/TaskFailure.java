package weir.bridge;

import java.io.IOException;

/** The failure of one attempt: an error that its worker told of, or its worker's death. */
public final class TaskFailure extends IOException {
  private final int stage;
  private final int index;
  /** The body of the worker's FAILURE frame. It is empty if the worker died. */
  final byte[] fromWorker;

  TaskFailure(int stage, int index, String message, byte[] fromWorker) {
    super(message);
    this.stage = stage;
    this.index = index;
    this.fromWorker = fromWorker;
  }

  /** Tells whether a retry is pointless. */
  public boolean isPermanent() {
    return fromWorker.length > 0 && fromWorker[fromWorker.length - 1] != 0;
  }

  public byte[] encode() {
    return new Frame.Body().putInt(stage).putInt(index).putText(getMessage()).putBytes(fromWorker).toBytes();
  }

  public static TaskFailure decode(byte[] encoded) {
    Frame.Fields fields = new Frame.Fields(encoded);
    return new TaskFailure(fields.getInt(), fields.getInt(), fields.getText(), fields.getBytes());
  }
}

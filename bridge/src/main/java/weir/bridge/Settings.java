package weir.bridge;

import java.io.File;
import java.util.List;
import java.util.Map;

/** What holds for all the jobs of a session: engine.Settings in Go. */
public final class Settings {
  /** The name of the worker's file, here and on the cluster. */
  public static final String WORKER = "weir-worker";

  public final String name;
  public final Map<String, String> properties;
  /** A folder of the session's own, which holds the worker and this jar. */
  public final File folder;
  /** Only workers read them. */
  final byte[] secrets;
  final List<String> fileSystems;
  /** What each worker should have, in bytes, or 0. */
  public final long memory;

  Settings(Frame.Fields fields) {
    name = fields.getText();
    properties = fields.getMap(fields::getText);
    folder = new File(fields.getText());
    secrets = fields.getBytes();
    fileSystems = fields.getList(fields::getText);
    memory = fields.getLong();
  }
}

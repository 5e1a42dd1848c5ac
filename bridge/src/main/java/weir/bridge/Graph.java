package weir.bridge;

import java.io.Serializable;
import java.util.List;

/** The part of a job that every task gets. */
public final class Graph implements Serializable {
  final byte[] payload;
  public final List<Stage> stages;
  public final List<Edge> edges;

  public Graph(byte[] encoded) {
    Frame.Fields fields = new Frame.Fields(encoded);
    payload = fields.getBytes();
    stages = fields.getList(() -> new Stage(fields));
    edges = fields.getList(() -> new Edge(fields));
  }

  public boolean receives(int stage) {
    return edges.stream().anyMatch(edge -> edge.to == stage);
  }

  public boolean sends(int stage) {
    return edges.stream().anyMatch(edge -> edge.from == stage);
  }

  /** Its first tasks are its partitions, and the others have splits. */
  public static final class Stage implements Serializable {
    public final String name;
    public final int partitions;
    public final int tasks;

    Stage(Frame.Fields fields) {
      name = fields.getText();
      partitions = fields.getInt();
      tasks = fields.getInt();
    }
  }

  public static final class Edge implements Serializable {
    public final int from;
    public final int to;
    public final boolean broadcast;

    Edge(Frame.Fields fields) {
      from = fields.getInt();
      to = fields.getInt();
      broadcast = fields.getBool();
    }
  }
}

package org.kith.app;

import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.json.JSONObject;

/** Work that is done off the main thread, and reported back on it. */
abstract class Errand implements Runnable {
  /** One line, so that reports of the phone's state arrive in order. */
  private static final Executor LINE = Executors.newSingleThreadExecutor();

  abstract JSONObject work() throws IOException;

  void done(JSONObject answer) {}

  void failed(IOException cause) {
    Log.w("kith", "a command failed");
  }

  final void start() {
    LINE.execute(this);
  }

  @Override
  public final void run() {
    JSONObject result = null;
    IOException failure = null;
    try {
      result = work();
    } catch (IOException e) {
      failure = e;
    }
    final JSONObject answer = result;
    final IOException cause = failure;
    new Handler(Looper.getMainLooper()).post(new Runnable() {
      @Override
      public void run() {
        if (cause == null) {
          done(answer);
        } else {
          failed(cause);
        }
      }
    });
  }

  /** Tells the daemon of a setting, or of the phone's state. */
  static void power(final Kith kith, final String flag, final boolean value) {
    new Errand() {
      @Override
      JSONObject work() throws IOException {
        return kith.call("power", "--" + flag + "=" + value);
      }
    }.start();
  }
}

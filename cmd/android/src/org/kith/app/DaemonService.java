package org.kith.app;

import android.app.Service;
import android.content.Context;
import android.content.Intent;
import android.os.IBinder;
import android.util.Log;
import java.io.IOException;

/** Keeps the daemon running, in the foreground so that Android lets it. */
public final class DaemonService extends Service implements Runnable {
  private static final long RESTART_AFTER_MS = 5000;
  private static final long LONGEST_PAUSE_MS = 600_000;

  private final Thread keeper = new Thread(this, "daemon");
  private Surroundings surroundings;

  static void start(Context context) {
    if (new Kith(context).isSetUp()) {
      context.startForegroundService(new Intent(context, DaemonService.class));
    }
  }

  @Override
  public void onCreate() {
    surroundings = new Surroundings(this);
    SyncJob.schedule(this);
    keeper.start();
  }

  @Override
  public int onStartCommand(Intent intent, int flags, int id) {
    startForeground(Notices.RUNNING, Notices.running(this));
    return START_STICKY;
  }

  @Override
  public void run() {
    Process daemon = null;
    try {
      for (long pause = RESTART_AFTER_MS; ; Thread.sleep(pause)) {
        try {
          daemon = new Kith(this).up();
          pause = RESTART_AFTER_MS;
          daemon.waitFor();
        } catch (IOException e) {
          Log.w("kith", "the daemon did not start", e);
          pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
        }
      }
    } catch (InterruptedException stopping) {
      if (daemon != null) {
        daemon.destroy();
      }
    }
  }

  @Override
  public void onDestroy() {
    surroundings.close();
    keeper.interrupt();
  }

  @Override
  public IBinder onBind(Intent intent) {
    return null;
  }
}

package org.kith.app;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.content.SharedPreferences;

/** Notifications. Other apps may read them, so they hold counts and never an item's text. */
final class Notices {
  static final int RUNNING = 1;
  static final int WAITING = 2;

  private Notices() {}

  static Notification running(Context context) {
    return notice(context, "Running", NotificationManager.IMPORTANCE_MIN, "kith keeps your packs in sync").build();
  }

  /** Speaks up only when more waits than did before. */
  static void waiting(Context context, int count) {
    SharedPreferences told = context.getSharedPreferences("told", Context.MODE_PRIVATE);
    NotificationManager manager = context.getSystemService(NotificationManager.class);
    if (count == 0) {
      manager.cancel(WAITING);
    } else if (count > told.getInt("waiting", 0)) {
      String text = count == 1 ? "1 item waits for you" : count + " items wait for you";
      manager.notify(WAITING, notice(context, "Inbox", NotificationManager.IMPORTANCE_DEFAULT, text).setAutoCancel(true).build());
    }
    told.edit().putInt("waiting", count).apply();
  }

  private static Notification.Builder notice(Context context, String channel, int importance, String text) {
    context.getSystemService(NotificationManager.class).createNotificationChannel(new NotificationChannel(channel, channel, importance));
    PendingIntent open = PendingIntent.getActivity(context, 0, new Intent(context, MainActivity.class), PendingIntent.FLAG_IMMUTABLE);
    return new Notification.Builder(context, channel).setSmallIcon(context.getApplicationInfo().icon).setContentTitle(text).setContentIntent(open);
  }
}

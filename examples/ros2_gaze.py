"""Publishes the gaze as a ROS 2 pose whose x axis is the line of sight: python ros2_gaze.py 0"""

import math
import sys

import gazeline


def in_ros_axes(vector: tuple[float, float, float]) -> tuple[float, float, float]:
    """From the optical frame to REP 103's: x forward, y left, z up."""
    right, down, forward = vector
    return forward, -right, -down


def main() -> None:
    import rclpy
    from geometry_msgs.msg import Point, PoseStamped, Quaternion

    rclpy.init()
    node = rclpy.create_node("gazeline")
    publisher = node.create_publisher(PoseStamped, "gaze", 10)
    for sample in gazeline.track(sys.argv[1]):
        if sample.status != "ok":
            continue
        message = PoseStamped()
        message.header.stamp = node.get_clock().now().to_msg()
        message.header.frame_id = "camera_link"
        x, y, z = (value / 1000 for value in in_ros_axes(sample.origin_mm))
        message.pose.position = Point(x=x, y=y, z=z)
        x, y, z = in_ros_axes(sample.direction)
        turn, dip = math.atan2(y, x) / 2, -math.asin(z) / 2
        message.pose.orientation = Quaternion(
            x=-math.sin(turn) * math.sin(dip),
            y=math.cos(turn) * math.sin(dip),
            z=math.sin(turn) * math.cos(dip),
            w=math.cos(turn) * math.cos(dip),
        )
        publisher.publish(message)


if __name__ == "__main__":
    main()

# Tk has no accessibility tree. 应用 writes the form to ../applied.txt.
wm title . 数据同步
option add *font {{Noto Sans CJK SC} 10}
set mode 全量
grid [checkbutton .auto -text 启用自动同步 -variable auto] - -sticky w -padx 8 -pady 5
grid [checkbutton .mail -text 失败时发邮件 -variable mail] - -sticky w -padx 8 -pady 5
grid [label .a -text 连接串：] [entry .address -textvariable address -width 44] -sticky w -padx 8 -pady 5
grid [label .b -text 同步模式：] [ttk::combobox .mode -textvariable mode -values {全量 增量 仅校验} -state readonly] -sticky w -padx 8 -pady 5
grid [label .said] [button .apply -text 应用 -command {
    set file [open ../applied.txt w]
    fconfigure $file -encoding utf-8
    puts $file "$auto $mail $address $mode"
    close $file
    .said configure -text 已生效
}] -sticky e -padx 8 -pady 8
